/** A value of the right shape that the host cannot use. `loadSettings` says on which line it stands. */
export class SettingError extends Error {
  readonly path: string[];

  constructor(path: string[], complaint: string) {
    super(`"${path.join(".")}" ${complaint}`);
    this.path = path;
  }
}
