/** The answer to the latest question. One is asked at a time, and those that were overtaken meanwhile never are. */
export class Latest<Value> {
  value: Value | undefined = $state.raw();
  #next: (() => Promise<Value>) | undefined;
  #isAsking = false;

  async ask(question: () => Promise<Value>): Promise<void> {
    this.#next = question;
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      for (let next; (next = this.#next);) {
        this.#next = undefined;
        this.value = await next();
      }
    } finally {
      this.#isAsking = false;
    }
  }
}
