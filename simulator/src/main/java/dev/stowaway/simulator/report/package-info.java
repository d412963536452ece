/** Verdicts and costs as text, pages and JSON. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.report;

import org.apiguardian.api.API;
