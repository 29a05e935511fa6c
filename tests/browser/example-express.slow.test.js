// examples/express, used as a visitor would, with the extension and without.
import {
  describeExample,
  testBadRequests,
  testExtension,
  testHabits,
  testPasswordLife,
} from "../support/example-site.js";

describeExample("express", (site) => {
  testPasswordLife(site);
  testExtension(site);
  testBadRequests(site);
  testHabits(site);
});
