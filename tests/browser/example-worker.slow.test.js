// examples/worker, used as a visitor would, with the extension and without.
import {
  describeExample,
  testBadRequests,
  testExtension,
  testHabits,
  testPasswordLife,
  testStoredUser,
} from "../support/example-site.js";

describeExample("worker", (site) => {
  testPasswordLife(site);
  testStoredUser(site);
  testExtension(site);
  testBadRequests(site);
  testHabits(site);
});
