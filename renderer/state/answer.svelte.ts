/** The answer to a question that follows the state, for as long as the component that made it lives. */
import { messageOf } from "../bridge.ts";

export class Answer<Value> {
  /** The last answer stays until the next one comes. */
  value: Value | undefined = $state.raw();
  failure: string | undefined = $state();
  #answered = $state(0);

  /**
   * `ask` is called again when the state that it read has changed, but not before its last question is answered, and
   * never once the component is gone. A failure becomes the window's notice, unless the component shows it.
   */
  constructor(ask: () => Promise<Value> | undefined, { showsFailure = false } = {}) {
    let isAsking = false;
    $effect(() => {
      // Reading the count runs this again after the answer.
      if (isAsking) return void this.#answered;
      const asked = ask();
      isAsking = asked !== undefined;
      void asked
        ?.then(
          (value) => ([this.value, this.failure] = [value, undefined]),
          (error: unknown) => {
            [this.value, this.failure] = [undefined, messageOf(error)];
            if (!showsFailure) throw error;
          },
        )
        .finally(() => {
          isAsking = false;
          this.#answered++;
        });
    });
  }
}
