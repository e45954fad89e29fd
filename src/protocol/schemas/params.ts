import * as z from "zod";
import { ROOT_CHANNEL } from "../identity.ts";
import type { Method, ParamsOf } from "../messages.ts";
import { type Builder, once } from "./parse.ts";
import { uri } from "./values.ts";

export type Params<M extends Method> = ParamsOf<M> & { channel: string };
export type ParamSchemas<Methods extends Method> = { [M in Methods]: Builder<Params<M>> };

export const onRoot = <Shape extends z.ZodRawShape>(shape: () => Shape) =>
  once(() => z.object({ channel: uri().default(ROOT_CHANNEL) }).extend(shape()));

export const onChannel = <Shape extends z.ZodRawShape>(shape: () => Shape) =>
  once(() => z.object({ channel: uri() }).extend(shape()));
