import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import styles from "./fold.module.css";

/** The ids of what the reader has unfolded. It outlives the rows, which are unmounted when they scroll away. */
export const Unfolded = createContext<Set<string> | undefined>(undefined);

export function useUnfolded(id: string): [isOpen: boolean, toggle: () => void] {
  const unfolded = use(Unfolded);
  const [isOpen, setOpen] = useState(unfolded?.has(id) ?? false);
  const toggle = () => {
    if (isOpen) unfolded?.delete(id);
    else unfolded?.add(id);
    setOpen(!isOpen);
  };
  return [isOpen, toggle];
}

interface FoldProps {
  id: string;
  summary: ReactNode;
  /** Beside the summary, for links. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Its content costs nothing until it is opened. */
export function Fold({ id, summary, aside, className, children }: FoldProps) {
  const [isOpen, toggle] = useUnfolded(id);
  return (
    <div className={clsx(styles.fold, className)}>
      <div className={styles.head}>
        <button type="button" aria-expanded={isOpen} onClick={toggle}>
          {summary}
          <ChevronRight className={styles.chevron} />
        </button>
        {aside}
      </div>
      {isOpen && <div className={styles.body}>{children}</div>}
    </div>
  );
}
