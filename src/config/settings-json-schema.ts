import * as z from "zod";
import { settingsSchema } from "./settings.ts";

/** For editors. VS Code's reads the last two keys, and then takes the file as the host does. */
export const settingsJsonSchema = (): object => ({
  title: "Hostler's config.jsonc",
  ...z.toJSONSchema(settingsSchema, { target: "draft-7", io: "input" }),
  allowComments: true,
  allowTrailingCommas: true,
});
