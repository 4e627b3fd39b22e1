// The page's figures are the server's, so say when this computer holds more.
import { byId } from "../editor/dom.js";
import { Store } from "./store.js";

const notice = byId("unsent");
const store = await Store.open(notice.dataset.owner ?? "");
notice.hidden = !(await store.all("outbox")).length;
