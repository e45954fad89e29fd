// Browsers that have signed in, and the single-use codes with which they do.
import { digestOf, newSecret } from "../config/secrets.ts";
import { timestamp } from "../host/clock.ts";
import type { Host } from "../host/host.ts";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { MAX_DEVICES, MAX_PAIRING_CODES, PAIRING_CODE_MINUTES } from "../protocol/limits.ts";
import type { Device } from "../protocol/requests/access.ts";

type StoredDevice = Device & { digest: string };

const FACT = "devices";
const ID_BYTES = 4;
/** Short enough for a QR code that fits a terminal. */
const CODE_BYTES = 16;
const USE_PRECISION_MS = 3_600_000;
/** A browser that forgets its storage signs in afresh every day. More than one is kept, for profiles of one browser. */
const LOCAL_NAMESAKES = 3;

export class Devices {
  readonly #host: Host;
  /** By digest, oldest first. They end with the host. */
  readonly #codes = new Map<string, { local: boolean; expiresAtMs: number }>();

  constructor(host: Host) {
    this.#host = host;
  }

  list(): Device[] {
    return this.#read().map(({ digest: _digest, ...device }) => device);
  }

  /** The id of the device that has this token. */
  identify(token: string): string | undefined {
    const devices = this.#read();
    const digest = digestOf(token);
    const device = devices.find((known) => known.digest === digest);
    if (device && Math.abs(this.#host.clock.now() - Date.parse(device.lastUsedAt)) > USE_PRECISION_MS) {
      device.lastUsedAt = timestamp(this.#host.clock);
      // A full disk is no reason to turn the device away.
      this.#host.ledger.guarded(() => this.#write(devices));
    }
    return device?.id;
  }

  newCode(local: boolean): { code: string; expiresAt: string } {
    const code = newSecret(CODE_BYTES);
    const expiresAtMs = this.#host.clock.now() + PAIRING_CODE_MINUTES * 60_000;
    this.#codes.set(digestOf(code), { local, expiresAtMs });
    const [oldest] = this.#codes.keys();
    if (oldest && this.#codes.size > MAX_PAIRING_CODES) this.#codes.delete(oldest);
    return { code, expiresAt: new Date(expiresAtMs).toISOString() };
  }

  /** Uses the code up. Undefined if it was not good. */
  spend(code: string): { local: boolean } | undefined {
    const digest = digestOf(code);
    const issued = this.#codes.get(digest);
    this.#codes.delete(digest);
    return issued && this.#host.clock.now() < issued.expiresAtMs ? issued : undefined;
  }

  /** Returns the new device's token, and the ids of the devices whose place it took. */
  add(name: string, local: boolean): { token: string; replaced: string[] } {
    const devices = this.#read();
    const replaced = devices
      .filter((device) => local && device.local && device.name === name)
      .toReversed()
      .toSorted((a, b) => b.lastUsedAt.localeCompare(a.lastUsedAt))
      .slice(LOCAL_NAMESAKES - 1);
    const kept = devices.filter((device) => !replaced.includes(device));
    if (kept.length >= MAX_DEVICES) {
      throw invalid(`At most ${MAX_DEVICES} devices can be signed in. Make room with \`hostler token revoke\`.`);
    }
    const token = newSecret();
    const id = newSecret(ID_BYTES);
    const now = timestamp(this.#host.clock);
    this.#write([...kept, { id, name, local, pairedAt: now, lastUsedAt: now, digest: digestOf(token) }]);
    this.#host.log.info({ device: id }, "a device signed in");
    return { token, replaced: replaced.map((device) => device.id) };
  }

  revoke(ids: string[]): void {
    const devices = this.#read();
    const unknown = ids.find((id) => !devices.some((device) => device.id === id));
    if (unknown) throw new ProtocolError(ErrorCode.notFound, `There is no device ${unknown}. See \`hostler token\`.`);
    this.#write(devices.filter(({ id }) => !ids.includes(id)));
    this.cancelCodes();
    this.#host.log.info({ devices: ids }, "devices were revoked");
  }

  /** Whoever has just lost their token may have taken a code to come back with. */
  cancelCodes(): void {
    this.#codes.clear();
  }

  #read(): StoredDevice[] {
    return this.#host.store.facts.get<StoredDevice[]>(FACT) ?? [];
  }

  /** A power cut must not bring a revoked device back. */
  #write(devices: StoredDevice[]): void {
    const { ledger, store } = this.#host;
    ledger.transactDurably(() => {
      store.facts.set(FACT, devices);
      ledger.notify({ method: "x-hostler/hostChanged", params: {} });
    });
  }
}
