/**
 * A thread that runs no JavaScript and that Node does not know of, so nothing waits for it when a worker is
 * terminated or the process exits.
 *
 * Its program is a chain of glibc's contexts, each of which is one C call and names the next: wait at a barrier,
 * make the call, write a byte to a pipe, wait again. A context runs only once, so each call links a new chain.
 */
import type { Socket } from "node:net";
import process from "node:process";
import { declare } from "../declare.ts";
import { bindWithKoffi, koffi, STACK_BYTES } from "./koffi.ts";
import type { CType, ForeignSymbol } from "./native.ts";

/** TF_SessionRun has this many. */
const MOST_ARGUMENTS = 12;
const WORDS: readonly CType[] = Array(MOST_ARGUMENTS).fill("size");

/** Addresses are declared as sizes, as they are computed with. Before glibc 2.34, these are in three libraries. */
const c = declare(
  {
    dlopen: [["buffer", "i32"], "size"],
    dlsym: [["size", "buffer"], "size"],
    mmap: [["size", "size", "i32", "i32", "i32", "size"], "size"],
    mprotect: [["size", "size", "i32"], "i32"],
    munmap: [["size", "size"], "i32"],
    pipe2: [["buffer", "i32"], "i32"],
    close: [["i32"], "i32"],
    getcontext: [["size"], "i32"],
    makecontext: [["size", "size", "i32", ...(WORDS as "size"[])], "void"],
    pthread_barrier_init: [["size", "size", "i32"], "i32"],
    pthread_barrier_wait: [["size"], "i32"],
    pthread_create: [["buffer", "size", "size", "size"], "i32"],
    pthread_join: [["i64", "size"], "i32"],
  },
  (name, signature) => bindWithKoffi(name.startsWith("dl") ? "libdl.so.2" : THREADS, name, signature)!,
);
const THREADS = "libpthread.so.0";

const addresses = new Map<string, number>();

function addressOf(name: string, library = THREADS): number {
  if (!addresses.has(name)) {
    const RTLD_LAZY = 1;
    const text = (value: string) => new TextEncoder().encode(`${value}\0`);
    addresses.set(name, c.dlsym(c.dlopen(text(library), RTLD_LAZY), text(name)));
  }
  return addresses.get(name)!;
}

/** The largest page, and room for a `ucontext_t`, for a signal's handler, or for the barrier. */
const BLOCK = 2 ** 16;

/** A `ucontext_t`, and the stack that it runs on. */
class Context {
  readonly address: number;
  /** It begins `{ flags, link, stack: { base, flags, size } }`. */
  readonly #fields: BigUint64Array;

  /** Takes a block, and the stack that lies below it. */
  constructor(address: number, stackBytes: number) {
    this.address = address;
    c.getcontext(address);
    this.#fields = new BigUint64Array(koffi().view(address, 40));
    this.#fields.set([BigInt(address - stackBytes), 0n, BigInt(stackBytes)], 2);
  }

  set(fn: number, args: readonly number[], next: Context): void {
    this.#fields[1] = BigInt(next.address);
    c.makecontext(this.address, fn, args.length, ...WORDS.map((_, i) => args[i] ?? 0));
  }
}

/** A guard, the call's stack and context, four small stacks with theirs, and the barrier. */
const MEMORY_BYTES = BLOCK + STACK_BYTES + BLOCK + 4 * 2 * BLOCK + BLOCK;

/** The threads that are in no call. A worker takes its own with it when it ends. */
const idle = new Set<CallThread>();
let closesAtExit = false;

export class CallThread {
  readonly #memory: number;
  readonly #barrier: number;
  readonly #id = new BigInt64Array(1);
  readonly #writeEnd: number;
  readonly #readEnd: Socket;
  readonly #work: Context;
  /** The thread may still be in the last call's report or its wait, so these two take turns. */
  readonly #turns: { wait: Context; report: Context }[];
  #finish: ((result: undefined) => void) | undefined;

  /** A context passes only integers, and drops the result. */
  static canCall({ parameters, result }: ForeignSymbol): boolean {
    const isInteger = (type: CType) => type === "pointer" || type === "i32" || type === "size";
    return result === "void" && parameters.length <= MOST_ARGUMENTS && parameters.every(isInteger);
  }

  constructor() {
    const [PROT_NONE, READ_WRITE, PRIVATE_ANONYMOUS, O_CLOEXEC] = [0, 3, 0x22, 0x80000];
    const { Socket } = process.getBuiltinModule("node:net");
    const pipe = new Int32Array(2);
    const memory = c.mmap(0, MEMORY_BYTES, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    if (memory === -1) throw new Error("there is no memory for a thread");
    c.mprotect(memory, BLOCK, PROT_NONE);
    let top = memory;
    const context = (stackBytes: number) => {
      top += BLOCK + stackBytes;
      return new Context(top, stackBytes);
    };
    this.#memory = memory;
    this.#work = context(STACK_BYTES);
    this.#turns = [0, 1].map(() => ({ wait: context(BLOCK), report: context(BLOCK) }));
    this.#barrier = top + BLOCK;
    c.pthread_barrier_init(this.#barrier, 0, 2);

    const { wait } = this.#turns[0]!;
    wait.set(addressOf("pthread_barrier_wait"), [this.#barrier], this.#work);
    const hasPipe = c.pipe2(pipe, O_CLOEXEC) === 0;
    if (!hasPipe || c.pthread_create(this.#id, 0, addressOf("setcontext"), wait.address) !== 0) {
      if (hasPipe) for (const end of pipe) c.close(end);
      c.munmap(memory, MEMORY_BYTES);
      throw new Error(`the system allows no more ${hasPipe ? "threads" : "open files"}`);
    }
    this.#writeEnd = pipe[1]!;
    const onread = { buffer: new Uint8Array(1), callback: () => this.#onReport() };
    this.#readEnd = new Socket({ fd: pipe[0], readable: true, writable: false, onread } as object).unref();
    idle.add(this);
    if (closesAtExit || process.getBuiltinModule("node:worker_threads").isMainThread) return;
    closesAtExit = true;
    process.on("exit", () => {
      for (const thread of idle) thread.#close();
    });
  }

  call({ name, library }: ForeignSymbol, args: readonly number[]): Promise<undefined> {
    this.#start(addressOf(name, library), args);
    this.#readEnd.ref();
    return new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  /** Lets the process end before the current call does. */
  unref(): void {
    this.#readEnd.unref();
  }

  #start(fn: number, args: readonly number[]): void {
    const { wait, report } = this.#turns.reverse()[0]!;
    this.#work.set(fn, args, report);
    report.set(addressOf("write"), [this.#writeEnd, this.#barrier, 1], wait);
    wait.set(addressOf("pthread_barrier_wait"), [this.#barrier], this.#work);
    idle.delete(this);
    c.pthread_barrier_wait(this.#barrier);
  }

  #onReport(): void {
    this.unref();
    idle.add(this);
    this.#finish!(undefined);
  }

  #close(): void {
    this.#start(addressOf("pthread_exit"), [0]);
    c.pthread_join(this.#id[0]!, 0);
    c.close(this.#writeEnd);
    c.munmap(this.#memory, MEMORY_BYTES);
  }
}
