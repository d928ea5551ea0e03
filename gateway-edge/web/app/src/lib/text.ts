/** The form in which names are matched against what someone types: no case, width or accents. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/\s+/g, " ");
}

/** Keeps the items whose name holds `typed`: first those that start with it, then those with a word that does. */
export function matching<T>(items: T[], typed: string, nameOf: (item: T) => string): T[] {
  const wanted = fold(typed).trimStart();
  const ranks: [T[], T[], T[]] = [[], [], []];
  for (const item of items) {
    const name = fold(nameOf(item));
    if (name.includes(wanted)) ranks[name.startsWith(wanted) ? 0 : name.includes(` ${wanted}`) ? 1 : 2].push(item);
  }
  return ranks.flat();
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

const collator = new Intl.Collator(undefined, { numeric: true });

export const byName = (a: { name: string }, b: { name: string }) => collator.compare(a.name, b.name);

/** Quotes a word for a POSIX shell, if it needs that. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
