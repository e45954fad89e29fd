import { formatCost, formatTokens, type UsageRow } from "hostler/client";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import type { Measure } from "./measures.ts";
import styles from "./usage.module.css";

const FIRST_SHOWN = 10;
const MORE_SHOWN = 50;

interface UsageTableProps {
  heading: string;
  rows: UsageRow[];
  measure: Measure;
  nameOf: (row: UsageRow) => ReactNode;
}

/** Each row has a bar, drawn against the largest. */
export function UsageTable({ heading, rows, measure, nameOf }: UsageTableProps) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const largest = Math.max(...rows.map(measure.of)) || 1;
  return (
    <div className={styles.table}>
      <table>
        <thead>
          <tr>
            <th scope="col">{heading}</th>
            <th scope="col">Tokens</th>
            <th scope="col">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr key={index}>
              <th scope="row">
                <div style={{ backgroundSize: `${(100 * measure.of(row)) / largest}%` }}>{nameOf(row)}</div>
              </th>
              <td>{formatTokens(row)}</td>
              <td>{formatCost(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <Button size="sm" variant="ghost" onClick={() => setShown(shown + MORE_SHOWN)}>
          Show more
        </Button>
      )}
    </div>
  );
}
