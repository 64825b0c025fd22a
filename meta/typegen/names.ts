/** Names from an OpDef, made safe to write as TypeScript. */

const RESERVED =
  /^(arguments|attrs|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield)$/;

/** A property key, quoted where it has to be. */
export function key(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && name !== "new" ? name : JSON.stringify(name);
}

/** Hands out identifiers that differ from each other, from keywords and from those already taken. */
export class Identifiers {
  readonly #taken: Set<string>;

  constructor(taken: readonly string[] = []) {
    this.#taken = new Set(taken);
  }

  /** A name for a parameter or a tuple's element. */
  value(name: string): string {
    let free = name.replace(/\W|^(?=\d)/g, "_");
    while (this.#taken.has(free) || RESERVED.test(free)) free += "_";
    this.#taken.add(free);
    return free;
  }

  /** A name for a type parameter. */
  type(name: string): string {
    return this.value(name.replace(/(?:^|_)([a-z])/g, (_, letter: string) => letter.toUpperCase()));
  }
}
