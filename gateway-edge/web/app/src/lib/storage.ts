// What this browser remembers. Values are JSON, with room for the bigints in the API's messages.

const prefix = "holdfast/";

export function load<T>(key: string): T | undefined {
  const text = localStorage.getItem(prefix + key);
  return text ? JSON.parse(text, (_, value) => (value?.$bigint ? BigInt(value.$bigint) : value)) : undefined;
}

/** Reports whether there was room. */
export function save(key: string, value: unknown): boolean {
  const text = JSON.stringify(value, (_, field) => (typeof field === "bigint" ? { $bigint: String(field) } : field));
  try {
    localStorage.setItem(prefix + key, text);
    return true;
  } catch {
    return false;
  }
}

export function forget(key: string) {
  localStorage.removeItem(prefix + key);
}

export function keysUnder(folder: string): string[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix + folder))
    .map((key) => key.slice(prefix.length));
}

/** Listens for another tab's changes to the keys that start with `folder`. */
export function onChangeElsewhere(folder: string, listener: (key: string) => void, signal?: AbortSignal) {
  addEventListener("storage", ({ key }) => key?.startsWith(prefix + folder) && listener(key.slice(prefix.length)), {
    signal,
  });
}
