import { startCommands } from "./commands.js";
import { startFilters } from "./filters.js";
import { startKeys } from "./keys.js";
import { startList } from "./list.js";
import { startLive } from "./live.js";
import { localise } from "./time.js";

localise(document);
startFilters();
startList();
startCommands();
startKeys();
startLive();
