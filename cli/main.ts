/** The `kenaz` command. `commands/` declares the subcommands, and each one's code is loaded only when it runs. */
import { declareCommands } from "./program.ts";
import { endQuietlyOnClosedPipe, reportError } from "./report.ts";

endQuietlyOnClosedPipe();
declareCommands(process.argv[2]).parseAsync().catch(reportError);
