import controls from "./ru.controls.json";
import erase from "./ru.erase.json";
import forms from "./ru.forms.json";
import lead from "./ru.lead.json";
import russian from "./ru.russian.json";
import search from "./ru.search.json";
import rest from "./ru.json";

export default { ...rest, ...controls, ...erase, ...forms, ...lead, ...russian, ...search };
