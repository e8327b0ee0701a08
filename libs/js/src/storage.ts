// Lists that outlive a page, in a storage that other tabs write to as well.

/** Such as `localStorage`. */
export interface KeyValueStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
}

export function loadList<T>(storage: KeyValueStorage | undefined, key: string): T[] {
  try {
    const stored = JSON.parse(storage?.getItem(key) ?? "[]");
    return Array.isArray(stored) ? stored.filter(Boolean) : [];
  } catch {
    return [];
  }
}

export function saveList(storage: KeyValueStorage, key: string, items: unknown[]): void {
  try {
    storage.setItem(key, JSON.stringify(items));
  } catch {
    // Storage is full. They are still held in memory.
  }
}

/** Sets a key as the newest, and drops the oldest if the map then has more than `most`. */
export function setNewest<K, V>(map: Map<K, V>, key: K, value: V, most: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value as K);
}
