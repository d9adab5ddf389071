/** Shell completion. The shell asks `kenaz complete` each time, so its script never goes out of date. */
import type { Command } from "commander";
import { families } from "./commands/families.ts";
import { declareCommands } from "./program.ts";

/** Each passes the words after `kenaz`, up to the one being typed, and offers files if it gets no answer. */
const scripts = {
  bash: `_kenaz() {
  local words
  read -ra words <<<"\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == " " ]] && words+=("")
  mapfile -t COMPREPLY < <("\${1/#\\~/$HOME}" complete -- "\${words[@]:1}" 2>/dev/null)
  [[ $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("\${COMPREPLY[@]#*=}")
}
complete -o default -F _kenaz kenaz`,
  zsh: `#compdef kenaz
_kenaz() {
  local -a found=(\${(f)"$(\${~words[1]} complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else compset -P '-*='; _files; fi
}
if [[ $funcstack[1] == _kenaz ]]; then _kenaz; else compdef _kenaz kenaz; fi`,
  fish: `function __kenaz_words
  set -l words (commandline -opc)
  set -l typed (commandline -ct)
  $words[1] complete -- $words[2..] "$typed" 2>/dev/null
end
complete -c kenaz -n '__kenaz_words | string length -q' -f -a '(__kenaz_words)'`,
};

export type Shell = keyof typeof scripts;

export const printScript = (shell: Shell): void => console.log(scripts[shell]);

function candidates(command: Command, before: readonly string[], typed: string): readonly string[] {
  const help = command.createHelp();
  const subcommand = before.findIndex((word) => command.commands.some((each) => each.name() === word));
  if (subcommand >= 0) {
    return candidates(
      command.commands.find((each) => each.name() === before[subcommand])!,
      before.slice(subcommand + 1),
      typed,
    );
  }
  const optionNamed = (flag?: string) =>
    command.options.find(({ long, short }) => flag && (flag === long || flag === short));
  const [, joined] = /^(--[^=]+)=/.exec(typed) ?? [];
  if (joined) return (optionNamed(joined)?.argChoices ?? []).map((choice) => `${joined}=${choice}`);
  const open = optionNamed(before.at(-1));
  if (open?.required) return open.argChoices ?? [];
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long, short }) => long ?? short ?? []);
  const names = help.visibleCommands(command).map((each) => each.name());
  return [...names, ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? [])];
}

export async function complete(words: readonly string[]): Promise<void> {
  const [before, typed] = [words.slice(0, -1), words.at(-1) ?? ""];
  const found = candidates(await declareCommands(families, before.at(0)), before, typed).filter((word) =>
    word.startsWith(typed),
  );
  process.stdout.write(found.map((word) => `${word}\n`).join(""));
}
