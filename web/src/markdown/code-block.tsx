import { memo } from "react";
import { CopyButton } from "../ui/copy-button.tsx";
import type { Token } from "./highlight.ts";
import styles from "./code-block.module.css";
import { useTokens } from "./use-tokens.ts";

export const CodeBlock = memo(function CodeBlock({ code, language }: { code: string; language: string }) {
  return (
    <div className={styles.block}>
      <div className={styles.bar}>
        <span>{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre tabIndex={0}>
        <Code code={code} language={language} />
      </pre>
    </div>
  );
});

export function Code({ code, language }: { code: string; language: string }) {
  const { lines, rest } = useTokens(code, language);
  return (
    <code>
      {lines.map((tokens, index) => (
        <Line key={index} tokens={tokens} isFirst={index === 0} />
      ))}
      {rest}
    </code>
  );
}

const Line = memo(function Line({ tokens, isFirst }: { tokens: Token[]; isFirst: boolean }) {
  return (
    <>
      {!isFirst && "\n"}
      {tokens.map(({ text, color }, index) =>
        color ? (
          <span key={index} style={{ color }}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </>
  );
});
