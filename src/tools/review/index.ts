import type { HostTool } from "../tool.ts";
import { addArtifact } from "./add-artifact.ts";
import { addComment } from "./add-comment.ts";
import { deleteComments } from "./delete-comments.ts";
import { listArtifacts } from "./list-artifacts.ts";
import { listComments } from "./list-comments.ts";
import { removeArtifact } from "./remove-artifact.ts";
import { replyToComment } from "./reply-to-comment.ts";
import { resolveComments } from "./resolve-comments.ts";
import { viewUnreviewedComments } from "./view-unreviewed-comments.ts";

export const REVIEW_TOOLS: HostTool[] = [
  addComment,
  listComments,
  replyToComment,
  deleteComments,
  resolveComments,
  viewUnreviewedComments,
  addArtifact,
  removeArtifact,
  listArtifacts,
];
