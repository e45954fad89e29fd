import { useNotification } from "./notification.ts";
import { useRequest } from "./request.ts";

export function useHostStatus() {
  const status = useRequest("x-hostler/status", {});
  useNotification("x-hostler/hostChanged", status.reload);
  return status;
}
