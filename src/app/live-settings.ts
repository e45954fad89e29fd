// The settings of a running host, which follow their file. An edit is taken whole or not at all.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { loadSettings, type SettingsCheck, settingsFileIn } from "../config/load-settings.ts";
import { notificationVariables } from "../config/setting-variables.ts";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../protocol/errors.ts";
import type { SettingsStatus } from "../protocol/extensions.ts";

/** A watch on the folder would wake for every write to the store, and one on the file is lost to a save by rename. */
const POLL_MS = 2000;
/** In the middle of a save the file can be empty or missing, which would read as the defaults. */
const SETTLE_MS = 150;

export class LiveSettings {
  current: Settings = {};
  /** Every variable that has held a notification's secret. Taking a target out does not make its secret public. */
  readonly secretVariables = new Set<string>();
  /** It must not throw. */
  onEdit?: (before: Settings) => void;
  readonly #folder: string;
  readonly #check: SettingsCheck;
  #stamp = "";
  #mistake: string | undefined;
  #reading: Promise<void> | undefined;
  #log: Logger | undefined;

  constructor(dataFolder: string, check: SettingsCheck) {
    this.#folder = dataFolder;
    this.#check = check;
  }

  get status(): SettingsStatus {
    return { mistake: this.#mistake };
  }

  /** Throws on a mistake, since there are no earlier settings to go on with. */
  async load(): Promise<void> {
    this.#stamp = this.#stampNow();
    this.#take(await loadSettings(this.#folder, this.#check));
  }

  /** Returns the function that ends the watch. */
  watch(log: Logger): () => void {
    this.#log = log;
    const timer = setInterval(() => void this.refresh(), POLL_MS).unref();
    return () => {
      clearInterval(timer);
      this.#log = undefined;
    };
  }

  /** Takes in any edit made so far. Never rejects. */
  async refresh(): Promise<void> {
    if (this.#stampNow() === this.#stamp) return;
    await (this.#reading ??= this.#read().finally(() => (this.#reading = undefined)));
  }

  async #read(): Promise<void> {
    const stamp = this.#stampNow();
    await sleep(SETTLE_MS);
    const read = await loadSettings(this.#folder, this.#check).catch(messageOf);
    if (this.#stampNow() !== stamp) return;
    this.#stamp = stamp;
    if (typeof read === "string") {
      this.#mistake = read;
      // The mistake quotes the file, which may hold secrets.
      this.#log?.warn("config.jsonc has a mistake, which `hostler status` shows. The earlier settings stay.");
    } else {
      const before = this.current;
      this.#take(read);
      this.#log?.info("the settings were read again");
      this.onEdit?.(before);
    }
  }

  #take(settings: Settings): void {
    this.current = settings;
    this.#mistake = undefined;
    for (const name of notificationVariables(settings)) this.secretVariables.add(name);
  }

  #stampNow(): string {
    try {
      const stats = statSync(settingsFileIn(this.#folder), { throwIfNoEntry: false });
      return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "none";
    } catch (error) {
      return messageOf(error); // reading it fails too, and says why
    }
  }
}
