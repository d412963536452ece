/** The host's tools, processes, temporary folders and cache. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.host;

import org.apiguardian.api.API;
