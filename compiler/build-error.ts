/** A failure to build that is not an error in the Futhark program. The message is for the user. */
export class BuildError extends Error {
  override readonly name = "BuildError";
}
