/** Demangles C++ names for display. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.names;

import org.apiguardian.api.API;
