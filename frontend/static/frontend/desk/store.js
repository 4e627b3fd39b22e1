/** @typedef {"outbox" | "drafts" | "questions"} Table */
/** @typedef {[table: Table, id: string | number, value?: object]} Change No value deletes. */

/** @type {Table[]} */
export const TABLES = ["outbox", "drafts", "questions"];

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * One student's unsent work on this computer. IndexedDB says when a write is on disk;
 * localStorage does not, and may hold it in memory for a minute.
 */
export class Store {
  /** @type {IDBDatabase | null} */
  #database = null;

  /** @param {string} owner */
  static async open(owner) {
    const store = new Store();
    try {
      const request = indexedDB.open(`zhuanming-desk-${owner}`);
      request.onupgradeneeded = () => {
        for (const table of TABLES) request.result.createObjectStore(table);
      };
      store.#database = await answer(request);
    } catch {
      // The browser forbids storage. Every write then fails, and the page says so.
    }
    return store;
  }

  /** @param {Table} table @returns {Promise<any[]>} */
  async all(table) {
    return this.#database ? answer(this.#database.transaction(table).objectStore(table).getAll()) : [];
  }

  /** Make all the changes or none. @param {Change[]} changes @returns {Promise<boolean>} */
  write(...changes) {
    return new Promise((resolve, reject) => {
      if (!this.#database) return reject();
      const writing = this.#database.transaction(TABLES, "readwrite", {
        durability: "strict",
      });
      writing.oncomplete = () => resolve(true);
      writing.onabort = reject;
      for (const [table, id, value] of changes) {
        if (value) writing.objectStore(table).put(value, id);
        else writing.objectStore(table).delete(id);
      }
      writing.commit();
    }).catch(() => false);
  }
}
