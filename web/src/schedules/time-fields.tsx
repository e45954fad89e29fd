import type { CronSchedule } from "hostler/client";
import { useState } from "react";
import { useRequest } from "../host/request.ts";
import { Line } from "../new-session/plan-fields.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { Checkbox, Field } from "../ui/field.tsx";
import { formatTime, TIME_ZONE } from "../ui/time.ts";
import type { DraftFieldsProps } from "./draft.ts";
import { cronOf, DAY_SETS, rhythmOf, USUAL_RHYTHM } from "./rhythm.ts";
import styles from "./schedules.module.css";

const TIME_ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];
const TIMES_SHOWN = 3;

export function TimeFields({ draft, onChange }: DraftFieldsProps) {
  const { expression, timeZone, catchesUp, maxRuns, lastDay } = draft;
  return (
    <>
      <Line label="When">
        <Repetition draft={draft} onChange={onChange} />
        {expression !== undefined && <Preview expression={expression} timeZone={timeZone} />}
      </Line>
      {expression !== undefined && (
        <>
          <Line label="If missed">
            <Checkbox checked={catchesUp} onChange={(catchesUp) => onChange({ catchesUp })}>
              Run once when the host is back
            </Checkbox>
          </Line>
          <Line label="Pause after">
            <div className={styles.row}>
              <Field label="This many runs">
                <input
                  type="number"
                  min={1}
                  placeholder="No end"
                  value={maxRuns}
                  onChange={({ target }) => onChange({ maxRuns: target.value })}
                />
              </Field>
              <Field label="This day">
                <input
                  type="date"
                  max="2999-12-31"
                  value={lastDay}
                  onChange={({ target }) => onChange({ lastDay: target.value })}
                />
              </Field>
            </div>
          </Line>
        </>
      )}
    </>
  );
}

function Repetition({ draft: { expression, timeZone }, onChange }: DraftFieldsProps) {
  // The cron field must not vanish when what is typed in it happens to be a rhythm.
  const [isCron, setCron] = useState(expression !== undefined && !rhythmOf(expression));
  const rhythm = rhythmOf(expression ?? "") ?? USUAL_RHYTHM;
  const choose = (days: string) => {
    setCron(days === "cron");
    if (days === "cron") onChange({ expression: expression ?? cronOf(rhythm) });
    else onChange({ expression: days === "never" ? undefined : cronOf({ ...rhythm, days }) });
  };
  return (
    <div className={styles.row}>
      <select
        aria-label="Repeats"
        value={expression === undefined ? "never" : isCron ? "cron" : rhythm.days}
        onChange={({ target }) => choose(target.value)}
      >
        {Object.entries({ ...DAY_SETS, cron: "By a cron expression", never: "Only by hand" }).map(([days, label]) => (
          <option key={days} value={days}>
            {label}
          </option>
        ))}
      </select>
      {isCron && (
        <input
          required
          aria-label="Cron expression"
          placeholder="minute hour day month weekday"
          autoCapitalize="off"
          spellCheck={false}
          className={styles.cron}
          value={expression}
          onChange={({ target }) => onChange({ expression: target.value })}
        />
      )}
      {!isCron && expression !== undefined && (
        <input
          required
          type="time"
          aria-label="Time"
          defaultValue={rhythm.time}
          onChange={({ target }) => onChange({ expression: cronOf({ ...rhythm, time: target.value }) })}
        />
      )}
      {expression !== undefined && (
        <select aria-label="Time zone" value={timeZone} onChange={({ target }) => onChange({ timeZone: target.value })}>
          {[...new Set([TIME_ZONE, ...TIME_ZONES, timeZone])].map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </select>
      )}
    </div>
  );
}

function Preview(schedule: CronSchedule) {
  const { latest, error } = useRequest("x-hostler/previewSchedule", schedule);
  const times = latest?.times.slice(0, TIMES_SHOWN).map(formatTime).join(" · ");
  return (
    <output className={error ? styles.mistake : styles.preview}>
      {error ? (
        <WithCommands text={error.message} />
      ) : (
        times && `Next${schedule.timeZone === TIME_ZONE ? "" : ", in your own time"}: ${times}`
      )}
    </output>
  );
}
