/** The `kenaz` command. `commands/` declares the subcommands, and each one's code is loaded only when it runs. */
import { families } from "./commands/families.ts";
import { main } from "./program.ts";

// The launcher hid this from Node.js, but the programs that Kenaz starts should see it.
if (process.env.KENAZ_CERTIFICATES) process.env.NODE_EXTRA_CA_CERTS = process.env.KENAZ_CERTIFICATES;
delete process.env.KENAZ_CERTIFICATES;

main(families);
