// Where an agent's links may lead. Nothing is fetched until a person follows one.
import { Image } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { paths } from "../paths.ts";
import styles from "./markdown.module.css";

export const SESSION_LINKS = /agent-host-session:\/\/[\w-]+\/[\w%-]+(?:\?[\w%=&-]+)?/g;

const OUTSIDE = /^(?:https?:\/\/|mailto:)/i;
const INLINE_IMAGE = /^data:image\/(?:png|jpeg|gif|webp);base64,/i;

export function SafeLink({ href = "", children }: { href?: string; children?: ReactNode }) {
  if (href.match(SESSION_LINKS)?.[0] === href) return <Link href={paths.target(href)}>{children}</Link>;
  // Mostly a file's path, which means nothing to a browser.
  if (!OUTSIDE.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function SafeImage({ src = "", alt = "" }: { src?: string; alt?: string }) {
  if (INLINE_IMAGE.test(src)) return <img src={src} alt={alt} />;
  const host = URL.canParse(src) && new URL(src).host;
  return (
    <SafeLink href={src}>
      <span className={styles.image}>
        <Image /> {alt || "Image"}
        {host && ` (${host})`}
      </span>
    </SafeLink>
  );
}
