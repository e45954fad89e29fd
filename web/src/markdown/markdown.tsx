import type { Nodes, PhrasingContent, Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";
import { memo, useDeferredValue } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { splitBlocks } from "./blocks.ts";
import { CodeBlock } from "./code-block.tsx";
import { SafeImage, SafeLink, SESSION_LINKS } from "./links.tsx";
import styles from "./markdown.module.css";

/** A longer text first shows plain, and is parsed a block at a time while the page stays free. */
const PARSED_AT_ONCE = 6000;
/** The parser is quadratic on some input, and cannot be interrupted within a block. */
const MAX_BLOCK_LENGTH = 20_000;
const MAX_DEPTH = 50;

/** For untrusted text: HTML stays text, and only `links.tsx` makes a URL live. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const isParsed = useDeferredValue(true, text.length <= PARSED_AT_ONCE);
  return (
    <div className={styles.markdown}>
      {isParsed ? (
        splitBlocks(text).map((block, index) =>
          block.kind === "code" ? (
            <CodeBlock key={index} code={block.text} language={block.language} />
          ) : (
            <Prose key={index} text={block.text} />
          ),
        )
      ) : (
        <Plain text={text} />
      )}
    </div>
  );
});

const Plain = ({ text }: { text: string }) => <p className={styles.plain}>{text}</p>;

const Prose = memo(function Prose({ text }: { text: string }) {
  if (text.length > MAX_BLOCK_LENGTH) return <Plain text={text} />;
  try {
    return ReactMarkdown({ ...OPTIONS, children: text });
  } catch {
    return <Plain text={text} />; // it is nested too deeply
  }
});

/** Deep nesting would overflow the stack, if not here then in React or the browser. */
function refuseDeepNesting(node: Nodes, depth = 0): void {
  if (depth > MAX_DEPTH) throw new RangeError("The Markdown is nested too deeply.");
  if ("children" in node) for (const child of node.children) refuseDeepNesting(child, depth + 1);
}

const limitDepth = () => (tree: Root) => refuseDeepNesting(tree);

const sessionLink = (url: string): PhrasingContent => ({ type: "link", url, children: [{ type: "text", value: url }] });

const linkSessions = () => (tree: Root) =>
  findAndReplace(tree, [new RegExp(SESSION_LINKS), sessionLink], { ignore: ["link", "linkReference"] });

const components: Components = {
  a: SafeLink,
  img: SafeImage,
  // The page has the first two levels.
  h1: "h3",
  h2: "h3",
  h3: "h4",
  h4: "h5",
  h5: "h6",
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  table: ({ children }) => (
    <div className={styles.table} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  pre({ node }) {
    const [code] = node?.children ?? [];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1] ?? "";
    return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
  },
};

const OPTIONS: Options = {
  components,
  remarkPlugins: [[remarkGfm, { singleTilde: false }], limitDepth, linkSessions],
  urlTransform: (url) => url,
};
