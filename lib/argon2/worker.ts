// The entry of a worker that is a file of its own, in a browser.

import { serve } from "./serve.ts";

serve(self);
