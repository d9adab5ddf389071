/** The options that change a program's launch form for one command. */
import { type Command, InvalidArgumentError } from "commander";

type Assignments = Readonly<Record<string, string>>;

export interface SettingOptions {
  readonly set?: Assignments;
  readonly define?: Assignments;
}

const assigning =
  (usual?: string) =>
  (text: string, earlier?: Assignments): Assignments => {
    const [, name, value = usual] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
    if (!name || value === undefined) throw new InvalidArgumentError("Write it as NAME=VALUE.");
    return { ...earlier, [name]: value };
  };

export const withSettingOptions = (command: Command): Command =>
  command
    .option(
      "--set <name=value>",
      "not for Futhark: a scalar parameter or a field of the form, as in block=32x8",
      assigning(),
    )
    .option("-D, --define <name=value>", "not for Futhark: a macro", assigning("1"));

export const settingsOf = ({ set, define }: SettingOptions): Assignments | undefined =>
  (set ?? define) && { ...define, ...set };
