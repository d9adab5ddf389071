/** The `kenaz` command. `commands/` declares the subcommands, and each one's code is loaded only when it runs. */
import { runCommand } from "./program.ts";
import { endQuietlyOnClosedPipe, reportError } from "./report.ts";

endQuietlyOnClosedPipe();
runCommand(process.argv.slice(2)).catch(reportError);
