// Mends two faults that node-pty has on Unix. It needs members that the library does not publish, hence its exact version.
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import type { ReadStream } from "node:tty";
import type { IPty } from "@lydell/node-pty";

/** Far more than the kernel holds. It only ends the reading when a job that is left behind keeps on printing. */
const MAX_LAST_BYTES = 1024 * 1024;
const RETRY_MS = 2;

export interface UnixPty extends IPty {
  fd: number;
  ptsName: string;
  _socket: ReadStream;
}

export const isUnixPty = (pty: IPty): pty is UnixPty => "ptsName" in pty;

/** The host's end of a pseudo-terminal. Make it in the tick of the spawn. */
export class UnixMaster {
  readonly #pty: UnixPty;
  readonly #unwritten: Buffer[] = [];
  #unwrittenBytes = 0;
  #isOpen = true;

  constructor(pty: UnixPty) {
    this.#pty = pty;
    // Node takes a hang-up for the end of the output even when more is waiting. With this open, there is no hang-up.
    const slave = openSync(pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
    // The library then destroys the stream a fixed time after the exit, however much is unread.
    const stream = pty._socket;
    const destroy = stream.destroy.bind(stream);
    stream.destroy = (error) => {
      if (this.#isOpen) {
        this.#isOpen = false;
        this.#readTheRest();
        closeSync(slave);
      }
      return destroy(error);
    };
  }

  /** Once it is not, the descriptor's number may belong to another file. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  get unwrittenBytes(): number {
    return this.#unwrittenBytes;
  }

  /** The library's own write holds up the whole process until the program has read its input. */
  write(text: string): void {
    const data = Buffer.from(text);
    this.#unwrittenBytes += data.length;
    if (this.#unwritten.push(data) === 1) this.#writeSome();
  }

  #writeSome(): void {
    for (let data = this.#unwritten[0]; data && this.#isOpen; data = this.#unwritten[0]) {
      const written = orNothing(() => writeSync(this.#pty.fd, data));
      this.#unwrittenBytes -= written;
      if (written < data.length) {
        this.#unwritten[0] = data.subarray(written);
        setTimeout(() => this.#writeSome(), RETRY_MS).unref();
        return;
      }
      this.#unwritten.shift();
    }
  }

  #readTheRest(): void {
    const stream = this.#pty._socket;
    if (stream.readableEnded) return;
    const rest = Buffer.allocUnsafe(MAX_LAST_BYTES);
    let length = 0;
    for (let read = -1; read !== 0; length += read) {
      read = orNothing(() => readSync(this.#pty.fd, rest, length, rest.length - length, null));
    }
    // Through the stream, which may hold earlier output, or half of a character.
    stream.push(rest.subarray(0, length));
    while (stream.read() !== null);
  }
}

/** The descriptor does not block: it fails when it is not ready, and when the terminal is about to close. */
function orNothing(transfer: () => number): number {
  try {
    return transfer();
  } catch {
    return 0;
  }
}
