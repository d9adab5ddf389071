/** The answer to a question that follows the state, for as long as the component that made it lives. */
import { messageOf } from "../bridge.ts";

export class Answer<Value> {
  /** The last answer stays until the next one comes. */
  value: Value | undefined = $state.raw();
  failure: string | undefined = $state();
  #isAsking = false;
  #waiting: (() => Promise<Value>) | undefined;

  /** `prepare` reads the state, and gives a function that asks. Only one question is under way at a time. */
  constructor(prepare: () => (() => Promise<Value>) | undefined) {
    $effect(() => {
      this.#waiting = prepare();
      if (!this.#isAsking) void this.#ask();
    });
  }

  async #ask(): Promise<void> {
    this.#isAsking = true;
    for (let ask; (ask = this.#waiting);) {
      this.#waiting = undefined;
      const reply = await ask().then(
        (value) => ({ value, failure: undefined }),
        (error: unknown) => ({ value: undefined, failure: messageOf(error) }),
      );
      if (!this.#waiting) Object.assign(this, reply);
    }
    this.#isAsking = false;
  }
}
