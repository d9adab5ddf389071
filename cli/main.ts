/** The `kenaz` command. `commands/` declares the subcommands, and each one's code is loaded only when it runs. */
import { runCommand } from "./program.ts";
import { reportError } from "./report.ts";

process.stdout.on("error", reportError);
runCommand(process.argv.slice(2)).catch(reportError);
