// First, so that its cascade layers come in this order.
import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { pairFromAddress } from "./sign-in/pairing.ts";

pairFromAddress();
addEventListener("hashchange", pairFromAddress);
createRoot(document.getElementById("root")!).render(<App />);
