/** What a remote target is. Plain data. */
import type { Backend } from "../../compiler/program-map.ts";

export interface TargetDefinition {
  readonly name: string;
  /** As `ssh` takes it: an alias, or `user@host`. */
  readonly host: string;
  /** Options for `ssh`, as a shell would read them but for expansions. */
  readonly ssh?: string;
  /** Options for `srun`, read the same way. If present, even empty, programs run in a Slurm allocation. */
  readonly slurm?: string;
  /** Commands for a login shell of the host, such as `module load cuda`. */
  readonly setup?: string;
  /** Where the host keeps what it was sent. By default in the user's cache folder there. */
  readonly folder?: string;
}

export interface KnownTarget extends TargetDefinition {
  /** Best first, as they were when it was last asked, so that a menu need not connect. */
  readonly devices?: readonly { readonly backend: Backend; readonly id: string; readonly name: string }[];
}

/** The name of this machine, as a target. */
export const localName = "local";
