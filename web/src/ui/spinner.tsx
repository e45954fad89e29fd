import { LoaderCircle } from "lucide-react";
import styles from "./states.module.css";

export const Spinner = () => <LoaderCircle className={styles.spinner} />;
