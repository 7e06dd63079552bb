import { startClicks } from "./clicks.js";
import { startCandidates } from "./candidates.js";
import { startCommands } from "./commands.js";
import { startFilters } from "./filters.js";
import { startKeys } from "./keys.js";
import { startList } from "./list.js";
import { startLive } from "./live.js";
import { localise } from "./time.js";

localise(document);
startFilters();
startList();
startClicks();
startCommands();
startCandidates();
startKeys();
startLive();
