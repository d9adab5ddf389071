/** The store, open for as long as a command needs it. */
import { openStore, type Store } from "../../profiles/store.ts";

export async function withStore<T>(work: (store: Store) => T | Promise<T>): Promise<T> {
  const store = openStore();
  try {
    return await work(store);
  } finally {
    store.close();
  }
}
