import { startTransition, useEffect, useRef, useState } from "react";
import { highlight, type Token } from "./highlight.ts";

interface Highlighted {
  code: string;
  language: string;
  lines: Token[][];
}

const NOTHING: Highlighted = { code: "", language: "", lines: [] };

/** Colours code that may be growing. A finished line keeps its array, and `rest` is what has no colours yet. */
export function useTokens(code: string, language: string): { lines: Token[][]; rest: string } {
  const [done, setDone] = useState(NOTHING);
  const isAsking = useRef(false);
  const usable = done.language === language && code.startsWith(done.code) ? done : NOTHING;

  useEffect(() => {
    if (isAsking.current || usable.code === code) return;
    isAsking.current = true;
    const kept = usable.lines.slice(0, -1);
    void highlight(code, language, kept.length).then((added) => {
      isAsking.current = false;
      startTransition(() => setDone({ code, language, lines: added.length > 0 ? [...kept, ...added] : [] }));
    });
  }, [code, language, done, usable]);

  return { lines: usable.lines, rest: usable.lines.length > 0 ? code.slice(usable.code.length) : code };
}
