export { allText, findTool, imagesIn, newPrompt, newResults } from "./requests.ts";
export { script, streamedText, type StepSource } from "./script.ts";
export { startModel, type ScriptedModel } from "./scripted-model.ts";
export type { ModelRequest } from "./wire.ts";
