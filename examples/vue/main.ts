import { type Component, createApp } from "vue";
import SignIn from "./SignIn.vue";

createApp(SignIn as Component).mount("main");
