import { counted } from "hostler/client";
import { Import } from "lucide-react";
import { useRequest } from "../host/request.ts";
import { ButtonLink } from "../ui/button.tsx";
import { Item, Items, Section } from "../ui/section.tsx";
import { isDue } from "./importing.ts";

/** Shows only if there is something to import. */
export function ImportOffer() {
  const count = useRequest("x-hostler/importable", {}).data?.items.filter(isDue).length;
  if (!count) return null;
  return (
    <Section title="Your history">
      <Items>
        <Item
          label={`${counted(count, "conversation")} from your agents’ own CLIs`}
          icon={<Import />}
          actions={<ButtonLink href="/import">Import…</ButtonLink>}
        >
          Search them and go on with them here. The originals stay as they are.
        </Item>
      </Items>
    </Section>
  );
}
