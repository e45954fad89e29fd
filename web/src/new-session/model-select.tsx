import type { ModelInfo } from "hostler/client";
import type { ComponentProps } from "react";

interface ModelSelectProps extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  models: ModelInfo[];
  /** Absent for the agent's default. */
  value: string | undefined;
  onChange: (id: string | undefined) => void;
}

/** An agent's models, grouped by the transport that reaches them. */
export function ModelSelect({ models, value = "", onChange, ...rest }: ModelSelectProps) {
  const groups = Map.groupBy(models, ({ _meta }) => _meta?.modelGroupId);
  return (
    <select {...rest} value={value} onChange={({ target }) => onChange(target.value || undefined)}>
      <option value="">Default model</option>
      {[...groups].map(([transport, members]) => {
        const options = members.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ));
        return typeof transport === "string" ? (
          <optgroup key={transport} label={transport}>
            {options}
          </optgroup>
        ) : (
          options
        );
      })}
    </select>
  );
}
