// examples/flask, used as a visitor would, with the extension and without.
import {
  describeExample,
  testBadRequests,
  testExtension,
  testHabits,
  testPasswordLife,
} from "../support/example-site.js";

describeExample("flask", (site) => {
  testPasswordLife(site);
  testExtension(site);
  testBadRequests(site);
  testHabits(site);
});
