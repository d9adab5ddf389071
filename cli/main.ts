/** The `kenaz` command. `commands/` declares the subcommands, and each one's code is loaded only when it runs. */
import { families } from "./commands/families.ts";
import { main } from "./program.ts";

main(families);
