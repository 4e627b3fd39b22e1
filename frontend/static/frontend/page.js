/** Starts what every page but the desk has. */
import { colourLabels } from "./colours.js";
import { watchForms } from "./forms.js";
import { watchJobs } from "./jobs.js";
import { keepFresh } from "./live.js";
import { watchTicks } from "./ticks.js";

colourLabels();
document.addEventListener("refreshed", colourLabels);
watchForms();
watchTicks();
watchJobs();
keepFresh();
