/** A value that is remembered between starts. */
export class Preference<Value> {
  readonly #key: string;
  #value: Value;

  constructor(key: string, initial: Value) {
    const stored = localStorage.getItem(key);
    this.#key = key;
    this.#value = $state.raw(stored === null ? initial : (JSON.parse(stored) as Value));
  }

  get value(): Value {
    return this.#value;
  }

  set value(value: Value) {
    this.#value = value;
    try {
      localStorage.setItem(this.#key, JSON.stringify(value));
    } catch {
      // Typed input may exceed the storage's quota. It then holds until the window closes.
    }
  }
}
