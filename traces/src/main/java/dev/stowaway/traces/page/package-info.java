/** A trace as a page. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.page;

import org.apiguardian.api.API;
