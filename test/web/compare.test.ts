import { expect, test } from "vitest";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";
import { stagedRepository } from "../support/web/repository.ts";

const PROMPT = "Make sum() accept any number of arguments";
const sum = (parameters: string, body: string) => `export function sum(${parameters}): number {\n  ${body}\n}\n`;

test("answers and diffs stand side by side as they come, and one is merged", async () => {
  const { host, repo, open } = await stagedRepository({ "sum.ts": sum("a: number, b: number", "return a + b;") });
  const [one, other] = [await open("worktree"), await open("worktree")];
  const [quick, deep] = [await one.begin(PROMPT, "quick"), await other.begin(PROMPT, "deep")];
  const query = [one, other].map(({ chat }) => `s=${chat.session.uri.split("/").at(-1)}`).join("&");
  const page = await openPage(host, `/compare?${query}`);
  const [left, right] = ["Quick", "Deep"].map((model) => page.getByRole("region", { name: `Scripted, ${model}` }));
  const mergeOf = (column) => column.getByRole("button", { name: "Merge" });

  quick.say("I used **reduce**");
  await left.getByText("I used reduce").waitFor();
  expect(await mergeOf(left).isDisabled()).toBe(true);
  const asking = deep.attempt("ask_user", { question: "May I use a loop?" });

  quick.place.write("sum.ts", sum("...all: number[]", "return all.reduce((a, b) => a + b, 0);"));
  quick.spend(2100, 0.02);
  quick.end(", which also handles no arguments.");
  await right.getByRole("textbox").fill("Yes");
  await screenshots(page, "compare-asking");
  await right.getByRole("button", { name: "Answer", exact: true }).click();
  await asking;
  const looping = sum("...all: number[]", "let total = 0;\n  for (const each of all) total += each;\n  return total;");
  deep.place.write("sum.ts", looping);
  deep.place.write("sum.test.ts", 'test("adds nothing", () => expect(sum()).toBe(0));\n');
  deep.end("A plain loop:\n\n- takes any number of arguments\n- has a test");

  await left.getByText("return all.reduce((a, b) => a + b, 0);").waitFor();
  await right.getByText("2 files changed").waitFor();
  await right.getByText("let total = 0;").waitFor();
  const [leftBox, rightBox] = [await left.boundingBox(), await right.boundingBox()];
  expect(rightBox).toMatchObject({ y: leftBox.y, width: leftBox.width });
  await expectAccessible(page);
  await screenshots(page, "compare");

  await mergeOf(right).click();
  await mergeOf(page.getByRole("dialog")).click();
  await right.getByText(/^Merged /).waitFor();
  expect(repo.read("sum.ts")).toBe(looping);
  expect(repo.git("log", "-1", "--format=%s")).toBe(PROMPT);

  await one.chat.disposeSession();
  await page.getByRole("heading", { name: "This session is gone" }).waitFor();
});
