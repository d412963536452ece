/** The lines of a trace, and their reader and writer. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.format;

import org.apiguardian.api.API;
