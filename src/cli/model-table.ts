import { printTable } from "./output.ts";

export interface ModelRow {
  /** Absent for one of this host's. */
  machine?: string;
  provider: string;
  id: string;
  name: string;
  efforts?: string[];
}

export function printModels(models: ModelRow[]): void {
  const firstColumn = models.some(({ machine }) => machine) ? 0 : 1;
  const rows = models.map(({ machine = "this one", provider, id, name, efforts = [] }) =>
    [machine, provider, id, name, efforts.join(",")].slice(firstColumn),
  );
  printTable(["MACHINE", "AGENT", "MODEL", "NAME", "EFFORTS"].slice(firstColumn), rows);
}
