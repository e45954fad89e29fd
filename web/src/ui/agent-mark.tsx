import styles from "./marks.module.css";

/** Any agent can be added, so its colour comes from its name. */
function hueOf(name: string): number {
  let hue = 0;
  for (let index = 0; index < name.length; index++) hue = (hue * 134 + name.charCodeAt(index)) % 360;
  return hue;
}

export function AgentMark({ provider }: { provider: string }) {
  const hue = hueOf(provider);
  const style = {
    background: `light-dark(oklch(0.93 0.05 ${hue}), oklch(0.33 0.06 ${hue}))`,
    color: `light-dark(oklch(0.42 0.11 ${hue}), oklch(0.87 0.09 ${hue}))`,
  };
  // Consonants tell apart names that start alike.
  const letters =
    provider.charAt(0) +
    provider
      .slice(1)
      .replaceAll(/[aeiou]/g, "")
      .charAt(0);
  return <span aria-hidden className={styles.agent} style={style} data-letters={letters} />;
}
